/** What `bundle.js` fills in. */
declare const BUILT: {
  /** A digest of the site. Each address ends in it, so that no cache mixes two versions. */
  version: string;
  /** The addresses of the site's files. */
  files: string[];
  /** Bytes of the WebAssembly module. */
  size: number;
  examples: { name: string; title: string }[];
  labs: { name: string; title: string }[];
};

declare const superstep: import("./command.js").Start;
