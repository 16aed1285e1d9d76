// A log as a viewer shows it. The served page imports these types, so nothing here may need Node.
export interface FileSummary {
  input: number;
  path: string;
  size: number;
  labels: Record<string, string>;
}

export interface FilePage {
  /** As they are in the file, with every prefix. */
  lines: { number: number; text: string; level: string | null; time: string | null }[];
  /** The number of lines in the whole file. */
  total: number;
}
