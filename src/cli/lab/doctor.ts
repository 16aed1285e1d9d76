import { checkUp } from '../../lab/doctor.ts';
import { searchPath } from '../../lab/programs.ts';
import { findScenario, SCENARIOS } from '../../lab/scenarios/index.ts';
import { checkupLines } from '../../lab/text.ts';
import { printAs } from '../output.ts';

export async function showCheckup(names: string[], flags: { programs: string[]; format: string }): Promise<void> {
  const checkup = checkUp(names.length > 0 ? names.map(findScenario) : SCENARIOS, searchPath(flags.programs));
  if (!checkup.ready) process.exitCode = 2;
  await printAs(flags.format, checkup, checkupLines);
}
