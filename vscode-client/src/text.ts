/** Wording, and the guard that keeps an agent's words from becoming markup. */

import type { Chain, Health } from "./protocol";

/**
 * Notifications turn `[a](command:b)` into a link that runs a command, and pick lists turn `$(a)`
 * into an icon. A space of no width breaks both.
 */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** In lines of at most 80 characters, where it has spaces to break at. */
export function wrapped(text: string): string {
  return text.replace(/(?=.{81})(.{1,80}) /g, "$1\n");
}

/** As `short_name` in the server: some agents' ids begin with the time. */
export function shortName(session: string | null): string {
  return inert(session?.slice(0, /^ses_|^.{13}-7/.test(session) ? 13 : 8) ?? "?");
}

export function when(time: string): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString(undefined, {
    ...day,
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
}

export function isDamaged(chain: Chain): boolean {
  return chain.state === "broken" || chain.state === "truncated";
}

export function toReview({ findings }: Health): number {
  return findings.error + findings.warning;
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
