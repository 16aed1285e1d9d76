import type { Command } from 'commander';

export function addCiCommands(_program: Command): void {}
