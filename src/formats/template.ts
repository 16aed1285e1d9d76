const TEMPLATE_LENGTH = 200;
const WORD = /[\w./-]+/g;

/** A message with its variable parts masked: any word that holds a digit, such as a time, an address or a pod's name. */
export function lineTemplate(message: string): string {
  return message
    .slice(0, TEMPLATE_LENGTH * 2)
    .replace(WORD, (word) => (/\d/.test(word) ? '#' : word))
    .replace(/#(?:[:+ ]#)+/g, '#')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, TEMPLATE_LENGTH);
}
