/** Local time, as `2027-01-31 09:05:00`. */
export function formatTime(ts: number): string {
  const local = new Date(ts - new Date(ts).getTimezoneOffset() * 60_000);
  return (local.toJSON() ?? '').slice(0, 19).replace('T', ' ');
}

/** The time of day for today, else the date. */
export function briefTime(ts: number): string {
  const time = formatTime(ts);
  return time.startsWith(formatTime(Date.now()).slice(0, 10)) ? time.slice(11, 16) : time.slice(5, 10);
}
