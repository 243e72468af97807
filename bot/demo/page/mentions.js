// Draws what Discord would and simcord leaves raw: mentions in embeds and DMs, and links to messages.
import { currentSeat } from "./seats.js";
import { showMessage } from "./scrolling.js";

// Discord leaves mentions raw in an embed's title and footer, so the demo does too.
const TEXT = ".message-content, .embed-description, .embed-field-value";
const MENTION = /(<@!?\d+>|<#\d+>|<\/[^:<>]+:\d+>)/;
const LINK = "https://discord.com/channels/";

export function decorate(messages, seats) {
  if (!seats.length) return;
  for (const block of messages.querySelectorAll(TEXT)) {
    if (MENTION.test(block.textContent)) nameMentions(block, seats);
  }
  for (const link of messages.querySelectorAll(`a[href^="${LINK}"]`)) keepInDemo(link, seats);
  for (const code of messages.querySelectorAll("code.inline-code")) {
    code.classList.toggle("demo-command", /^\/\w/.test(code.textContent));
  }
}

function label(mention, seats) {
  if (mention.startsWith("</")) return mention.slice(1, mention.indexOf(":"));
  const [id] = mention.match(/\d+/);
  if (mention.startsWith("<#")) return `#${seats.find((seat) => seat.channelId === id)?.channel ?? "unknown"}`;
  return `@${seats.find((seat) => seat.personId === id)?.person ?? "unknown-user"}`;
}

function nameMentions(block, seats) {
  block.normalize();
  for (const parent of [block, ...block.querySelectorAll(":not(code, code *)")]) {
    for (const text of [...parent.childNodes].filter((node) => node instanceof Text && MENTION.test(node.data))) {
      text.replaceWith(...text.data.split(MENTION).map((part, index) => {
        if (index % 2 === 0) return part;
        return Object.assign(document.createElement("span"), { className: "mention", textContent: label(part, seats) });
      }));
    }
  }
}

function keepInDemo(link, seats) {
  const [, channelId, messageId = ""] = link.href.slice(LINK.length).split("/");
  const here = currentSeat(seats);
  const there = seats.find((seat) => seat.person === here.person && seat.channelId === channelId);
  if (link.textContent === link.href) {
    link.textContent = there ? `${there.channel ? `#${there.channel}` : "DMs"} › 💬` : "No access";
    link.className = "mention";
  }
  link.removeAttribute("target");
  if (!there) return link.removeAttribute("href");
  link.href = `/?message=${messageId}#${there.key}`;
  if (there !== here) return;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    showMessage(messageId);
  });
}
