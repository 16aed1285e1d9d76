import type { Command } from 'commander';
import { addContextCommands, addShellCommands, addUseCommand } from '../browse/flags/contexts.ts';
import { addLogCommand, addNodeLogCommand } from '../browse/flags/logs.ts';
import {
  addApiResourcesCommand,
  addDescribeCommand,
  addEventsCommand,
  addGetCommand,
} from '../browse/flags/objects.ts';
import { addReportCommands } from '../browse/flags/reports.ts';

export function addBrowseCommands(program: Command): void {
  program.commandsGroup('Browse a bundle like a cluster:');
  addUseCommand(program);
  addContextCommands(program);
  addGetCommand(program);
  addDescribeCommand(program);
  addLogCommand(program);
  addEventsCommand(program);
  addNodeLogCommand(program);
  addApiResourcesCommand(program);

  program.commandsGroup('Read what else was gathered:');
  addReportCommands(program);

  program.commandsGroup('Other:');
  addShellCommands(program);

  // omc keeps Insights archives apart. Here they are bundles like any other, and the prefix changes nothing.
  const insights = program.command('insights', { hidden: true });
  for (const add of [addUseCommand, addGetCommand, addLogCommand, addApiResourcesCommand]) add(insights);
}
