import type { Command } from 'commander';

export function addTimelineCommands(_program: Command): void {}
