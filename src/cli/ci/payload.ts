import { storedPayload } from '../../fleet/payload/overview.ts';
import { loadChangelog } from '../../fleet/payload/suspects.ts';
import { renderRuns } from '../../report/runs.ts';
import { print, printJson, terminalWidth, usesColour } from '../output.ts';
import { query, type QueryFlags } from './common.ts';

export interface PayloadFlags extends QueryFlags {
  changelog?: string;
  all?: boolean;
}

export async function runPayload(tag: string, flags: PayloadFlags): Promise<void> {
  const changes = flags.changelog === undefined ? undefined : loadChangelog(flags.changelog);
  const overview = await query(flags, (store) => storedPayload(store, tag, changes));
  if (flags.format === 'json') return printJson({ schemaVersion: 1, ...overview });
  return print(renderRuns(overview, { all: flags.all, width: terminalWidth(), colour: usesColour() }));
}
