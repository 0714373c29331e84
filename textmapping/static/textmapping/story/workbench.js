// The parts that this page shares with the script workbench.

export { choose, dialog } from "../../loomcore/review/dialogs.js";
export { counted, fill, h, words } from "../../loomcore/review/dom.js";
export { notify } from "../../loomcore/review/notice.js";
