// Counts a story's words as the server's `story_length` does.

// `shares` says how much of a word each letter is, in the scripts that have no spaces.
export function wordCounter({ shares, margin }) {
  const unspaced = `[${Object.keys(shares).join("")}]`;
  const spacedWord = `(?:(?!${unspaced})[\\p{L}\\p{N}_][\\p{M}\\u200c\\u200d]*)+`;
  // A half goes down, so that the page never shows more than the server counts.
  const rounded = (words) => Math.max(Math.round(words - 1e-6), 1);

  return (text) => {
    const count = (pattern) => text.match(new RegExp(pattern, "gu"))?.length ?? 0;
    if (!count(unspaced)) return count("\\S+");
    const add = (sum, [letters, share]) => sum + share * count(`[${letters}]`);
    const estimate = Object.entries(shares).reduce(add, 0);
    return rounded(count(spacedWord) + estimate) + Math.floor(margin * rounded(estimate));
  };
}
