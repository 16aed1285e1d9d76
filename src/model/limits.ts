/** Bounds on what an input may make faultline do. Each is far above what real bundles need. */
export interface Limits {
  /** Bytes of one input after decompression. */
  expandedBytes: number;
  /** Expanded bytes per packed byte; checked only past the first 256 MiB. */
  expansionRatio: number;
  /** Archives inside archives. */
  archiveDepth: number;
  /** Files in one input. */
  entries: number;
  /** Bytes of one log line; the rest of a longer one is not read. */
  lineBytes: number;
  /** Bytes of one YAML, JSON or XML file, which is held whole in memory. */
  documentBytes: number;
  /** Nesting in YAML, JSON and XML. */
  documentDepth: number;
  /** Values that YAML aliases may expand to. */
  yamlAliases: number;
  /** Series of metrics that are kept. Those that no measure is made of do not count. */
  series: number;
  /** Bytes of one HTTP request's body. */
  requestBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  expandedBytes: 200 * 2 ** 30,
  expansionRatio: 1000,
  archiveDepth: 4,
  entries: 2_000_000,
  lineBytes: 2 ** 20,
  documentBytes: 500 * 2 ** 20,
  documentDepth: 200,
  yamlAliases: 100_000,
  series: 50_000,
  requestBytes: 2 ** 20,
};

/** Stricter than the usual 5%, since people ask these questions every day. */
export const DEFAULT_FALSE_DISCOVERY_RATE = 0.01;
