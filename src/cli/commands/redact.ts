import type { Command } from 'commander';

export function addRedactCommand(_program: Command): void {}
