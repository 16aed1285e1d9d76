/** `Did you mean a, b or c?`; undefined without a guess, so that the caller can say something else. */
export function didYouMean(guesses: readonly string[]): string | undefined {
  const last = guesses.at(-1);
  if (last === undefined) return undefined;
  return `Did you mean ${guesses.length > 1 ? `${guesses.slice(0, -1).join(', ')} or ${last}` : last}?`;
}
