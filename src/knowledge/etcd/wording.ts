// Helpers for etcd's log lines, which are plain text up to 3.4 and JSON from then on.

/** A member's id: 64 bits in hexadecimal. */
export const ID = '[0-9a-f]{8,16}';

/** etcd prints ids without leading zeros; people and other tools add them. */
export function memberId(hex: string | undefined): string | undefined {
  return hex?.replace(/^0+(?=.)/, '');
}

const FIELD = /"([\w-]+)": ?\[?"?([^",\]}]*)/g;

/** The value of a zap field; for a list, its first item. */
export function zapField(message: string, ...names: string[]): string | undefined {
  for (const [, name, value] of message.matchAll(FIELD)) if (names.includes(name!)) return value;
  return undefined;
}

/** The host of a URL or of `HOST:PORT`. Members that share the loopback address are told apart by port only. */
export function hostOf(url: string | undefined): string | undefined {
  const [, bracketed, plain] = /^(?:\w+:\/\/)?(?:\[([^\]]+)\]|([\w.-]+))/.exec(url ?? '') ?? [];
  const host = bracketed ?? plain;
  return host && /^(?:localhost$|127\.|::1$|0\.0\.0\.0)/.test(host) ? undefined : host;
}
