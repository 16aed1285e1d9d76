import { alignedLines } from '../../formats/table.ts';
import { checkUp, type Checkup } from '../../lab/doctor.ts';
import { searchPath } from '../../lab/programs.ts';
import { findScenario, SCENARIOS } from '../../lab/scenarios/index.ts';
import { printable } from '../../model/words.ts';
import { printAs } from '../output.ts';

export async function showCheckup(names: string[], flags: { programs: string[]; format: string }): Promise<void> {
  const checkup = checkUp(names.length > 0 ? names.map(findScenario) : SCENARIOS, searchPath(flags.programs));
  if (!checkup.ready) process.exitCode = 2;
  await printAs(flags.format, checkup, checkupLines);
}

function checkupLines({ unsupported, scenarios, install }: Checkup): string[] {
  const whenInstalled = unsupported ? 'cannot run' : 'ready';
  return [
    ...alignedLines(
      scenarios.map(({ name, missing }) => [name, missing.length > 0 ? `lacks ${missing.join(', ')}` : whenInstalled]),
      2,
    ),
    ...(install ? ['', 'On Debian or Ubuntu:', `  ${install}`] : []),
    ...(unsupported ? ['', `Unsupported: ${printable(unsupported)}`] : []),
  ];
}
