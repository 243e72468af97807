// What the demo adds to simcord's page. `window.simcordPreview` is that page's report of its own state.
import { drawHeader, fetchSeats } from "./seats.js";
import { decorate } from "./mentions.js";
import { showNewMessages, showLinkedMessage } from "./scrolling.js";

const POLL_MILLISECONDS = 1000;
const app = document.getElementById("preview-app");
const messages = document.getElementById("channel-message-list");
const composer = document.getElementById("channel-composer-input");
const notice = document.getElementById("demo-notice");
let seats = [];
let lastRequest = null;

function tell(text) {
  notice.textContent = text;
  notice.hidden = !text;
}

async function updateSeats() {
  try {
    seats = await fetchSeats();
  } catch {
    clearInterval(polling);
    document.getElementById("demo-header").after(notice);
    tell("This page has lost the demo. Open the address that the demo printed when it started.");
    return;
  }
  drawHeader(seats);
  decorate(messages, seats);
}

function afterDrawing() {
  const { lastAction } = window.simcordPreview;
  showNewMessages(lastAction);
  showLinkedMessage();
  if (!lastAction || lastAction.requestId === lastRequest) return;
  lastRequest = lastAction.requestId;
  updateSeats();
  const failed = lastAction.settlement !== "settled" || lastAction.acknowledgement === "unacknowledged";
  if (failed) closePicker(); // It would cover the reason.
  tell(failed ? lastAction.refusal ?? lastAction.diagnostics[0]?.message ?? "The bot didn't answer." : "");
}

// A whole line needs no command picker, which would otherwise take the Enter that is meant to send it.
function closePicker() {
  composer.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
}

document.title = "Saving Grace demo";
document.getElementById("channel-composer").prepend(notice);
document.addEventListener("input", (event) => {
  if (event.target === composer && event.inputType === "insertFromPaste") closePicker();
});
messages.addEventListener("click", ({ target }) => {
  if (!target.matches(".demo-command")) return;
  composer.value = target.textContent;
  composer.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertFromPaste" }));
  composer.focus();
});
new MutationObserver(() => decorate(messages, seats)).observe(messages, { childList: true, subtree: true });
new MutationObserver(() => app.ariaBusy === "false" && afterDrawing()).observe(app, { attributeFilter: ["aria-busy"] });
const polling = setInterval(updateSeats, POLL_MILLISECONDS);
updateSeats();
