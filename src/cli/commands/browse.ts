import type { Command } from 'commander';

export function addBrowseCommands(_program: Command): void {}
