// Guards for every form of the admin: none is sent twice by accident, and a button with
// `data-confirm` asks its question first.

{
  // The guard has to end by itself, since a download or a stopped request leaves the page open.
  const REPEAT_MILLISECONDS = 10_000;
  let lastSent = null;

  document.addEventListener(
    "click",
    (click) => {
      const button = click.target.closest("button, input");
      if (!button?.form || button.type !== "submit") return;
      // The second half of a double click may even land on the next page, on another row's button.
      const isSlip = click.detail > 1;
      const question = button.dataset.confirm;
      if (isSlip || (question && !confirm(question))) {
        click.preventDefault();
        click.stopPropagation();
      } else if (question) lastSent = null;
    },
    { capture: true },
  );

  // A slow answer invites a second click or Enter.
  document.addEventListener("submit", (submit) => {
    const { target: form, submitter, timeStamp } = submit;
    const setting = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
    if (submit.defaultPrevented || setting("method") !== "post") return;
    const request = JSON.stringify([setting("action"), [...new FormData(form, submitter)].sort()]);
    const isRepeat = request === lastSent?.request && timeStamp < lastSent.until;
    if (isRepeat) submit.preventDefault();
    else lastSent = { request, until: timeStamp + REPEAT_MILLISECONDS };
  });

  addEventListener("pageshow", () => {
    lastSent = null;
  });
}
