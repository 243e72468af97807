// The header. Each seat has its own key, and simcord loads the page again when the key after the # changes.
const key = location.hash.slice(1);
const picker = document.getElementById("demo-viewer");
picker.addEventListener("change", () => { location.hash = picker.value; });

export async function fetchSeats() {
  const response = await fetch("/demo/seats", { headers: { "X-Simcord-Capability": key } });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

export function currentSeat(seats) {
  return seats.find((seat) => seat.key === key);
}

export function drawHeader(seats) {
  const here = currentSeat(seats);
  for (const seat of seats.filter(({ person }) => person === here.person)) {
    const link = document.getElementById(seat.channel ? "demo-table" : "demo-dms");
    link.textContent = seat.channel ? `#${seat.channel}` : "DMs";
    link.href = `#${seat.key}`;
    link.ariaCurrent = String(seat === here);
    link.dataset.unread = seat === here ? 0 : seat.unread;
  }
  if (picker.length) return;
  for (const seat of seats.filter(({ channel }) => channel === here.channel)) {
    picker.add(new Option(seat.person, seat.key, false, seat === here));
  }
}
