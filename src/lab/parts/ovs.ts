import type { LabDaemon } from './daemon.ts';
import type { Command, Host } from './host.ts';
import { BUNDLE } from './lab.ts';

// The console's own pattern has whole seconds only.
const LOG_PATTERN = '%D{%Y-%m-%dT%H:%M:%S.###Z}|%05N|%c%T|%p|%m';

/** Starts an Open vSwitch or OVN daemon that logs to its console, as in a pod, and so to `logName` in the bundle. */
export function startOvsDaemon(host: Host, [program, ...args]: Command, logName: string): LabDaemon {
  return host.start(
    [program, '-vconsole:info', `-vPATTERN:console:${LOG_PATTERN}`, '-vsyslog:off', ...args],
    `${BUNDLE}/${logName}`,
  );
}
