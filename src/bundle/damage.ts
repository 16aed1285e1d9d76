// The words for a file or archive that breaks off: the cause, what became of the work, and the way out.
import { plural } from '../model/words.ts';
import { EndsEarly } from './byte-stream.ts';

export function describeBrokenFile(failure: Error): string {
  const what = failure instanceof EndsEarly ? 'ends early' : `cannot be read to its end (${failure.message})`;
  return `the file ${what}. What comes before the break was read.`;
}

/** `inside` is the member that was cut, if any, and `wholeFiles` counts those before it. */
export function describeBrokenArchive(failure: Error, inside: string, wholeFiles: number): string {
  const what = failure instanceof EndsEarly ? 'ends early' : `is damaged (${failure.message})`;
  const kept = `The ${plural(wholeFiles, 'file')} before ${inside ? 'it' : 'the break'} ${wholeFiles === 1 ? 'was' : 'were'} read.`;
  return [
    `the archive ${what}${inside && `, inside ${inside}`}.`,
    ...(wholeFiles > 0 ? [kept] : []),
    'Download it again to include the rest.',
  ].join(' ');
}
