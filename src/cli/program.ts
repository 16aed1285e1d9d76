// Files in commands/ only declare flags. The work is in actions/, which is loaded on demand, so start-up stays short.
import { Command } from 'commander';
import { VERSION } from '../model/version.ts';
import { addAnalyzeCommands } from './commands/analyze.ts';
import { addAnswerCommands } from './commands/answers.ts';
import { addBrowseCommands } from './commands/browse.ts';
import { addCiCommands } from './commands/ci.ts';
import { addCollectCommand } from './commands/collect.ts';
import { addDiffCommand } from './commands/diff.ts';
import { addLabCommands } from './commands/lab.ts';
import { addMcpCommand } from './commands/mcp.ts';
import { addQueryCommand } from './commands/query.ts';
import { addRedactCommand } from './commands/redact.ts';
import { addServeCommand } from './commands/serve.ts';
import { addTimelineCommands } from './commands/timeline.ts';
import { withExamples } from './options.ts';

/** `executable` is the name that it was started by; as a plugin, its help speaks of `oc faultline`. */
export function createProgram(executable = ''): Command {
  const [, host] = /^(oc|kubectl)-faultline/.exec(executable) ?? [];
  const program = new Command(host ? `${host} faultline` : 'faultline')
    .description('Says what failed first in an OpenShift or Kubernetes cluster, what followed, and what is noise.')
    .version(VERSION)
    .exitOverride();
  program.commandsGroup('Find the cause:');
  addAnalyzeCommands(program);
  addAnswerCommands(program);
  addTimelineCommands(program);
  addQueryCommand(program);
  addDiffCommand(program);
  program.commandsGroup('Share, serve and reproduce:');
  addCollectCommand(program);
  addRedactCommand(program);
  addServeCommand(program);
  addMcpCommand(program);
  addCiCommands(program);
  addLabCommands(program);
  addBrowseCommands(program);
  program.helpCommand(true);
  return withExamples(
    program,
    'faultline analyze --live',
    'faultline analyze must-gather.tar.gz',
    'oc describe pod my-pod | faultline analyze -',
    'faultline use must-gather.tar.gz && faultline get pods -A -o wide',
  );
}
