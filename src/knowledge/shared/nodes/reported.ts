// The static-pod operators repeat the Ready condition of each control-plane node that is not ready.

export interface ReportedMaster {
  node: string;
  /** The part of the message that is about it. */
  text: string;
  /** The message of its Ready condition. */
  says?: string;
}

const LIST = 'master nodes not ready: ';
const ENTRY = /^node "([\w.-]+)" not ready(?:[^(]{0,200}\((.*))?/;

/** Reads `The master nodes not ready: node "a" not ready since TIME because REASON (MESSAGE), node "b" not ready…`. */
export function notReadyMasters(message: string): ReportedMaster[] {
  const at = message.indexOf(LIST);
  if (at < 0) return [];
  const [line = ''] = message.slice(at + LIST.length).split('\n', 1);
  return line.split(/, (?=node ")/).flatMap((entry) => {
    const [, node, says] = ENTRY.exec(entry) ?? [];
    return node ? [{ node, text: LIST + entry, says: says?.replace(/\)$/, '') }] : [];
  });
}
