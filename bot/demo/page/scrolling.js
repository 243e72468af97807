// Keeps what matters on screen. simcord scrolls only for a reader who is already at the very bottom.
const timeline = document.getElementById("channel-timeline");
let newest = null;
let lastAnswer = null;

function find(id) {
  return timeline.querySelector(`.channel-message[data-message-id="${CSS.escape(id)}"]`);
}

function scrollTo(message) {
  message.scrollIntoView();
  // The browser's own event comes a frame later, by when simcord may have put the old position back.
  timeline.dispatchEvent(new Event("scroll"));
}

/** Show as much of the new messages as fits, from the top of the first. */
export function showNewMessages(lastAction) {
  const ids = window.simcordPreview.projectedMessageIds.map(BigInt);
  const first = ids.find((id) => newest !== null && id > newest);
  if (first) scrollTo(find(first));
  newest = ids.reduce((most, id) => (id > most ? id : most), newest ?? 0n);

  // The page holds fifty messages, and after "Load earlier messages" an answer falls outside them.
  const answer = lastAction?.outcomes.findLast(({ messageId }) => messageId && BigInt(messageId) > newest);
  if (answer && answer.messageId !== lastAnswer && window.simcordPreview.ready) {
    lastAnswer = answer.messageId;
    document.getElementById("new-messages").click();
  }
}

export function showMessage(id) {
  const message = find(id);
  if (message) {
    timeline.querySelector(".demo-linked")?.classList.remove("demo-linked");
    message.classList.add("demo-linked");
    scrollTo(message);
  } else {
    document.getElementById("message-exact-id").value = id;
    document.getElementById("message-exact-form").requestSubmit();
  }
}

/** Follow a link from another conversation, once. */
export function showLinkedMessage() {
  const id = new URLSearchParams(location.search).get("message");
  if (!id) return;
  history.replaceState(null, "", `/${location.hash}`);
  showMessage(id);
}
