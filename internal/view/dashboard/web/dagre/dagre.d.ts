// The part of @dagrejs/dagre 3.1.3 that layout.js uses. dagre.js is its dist/dagre.esm.js, unchanged.

interface Point {
  x: number;
  y: number;
}

export class Graph {
  setGraph(options: { rankdir: "LR"; align: "UL" | "UR"; nodesep: number; ranksep: number; edgesep: number }): this;
  setNode(id: string, size: { width: number; height: number }): this;
  setEdge(from: string, to: string, label: object): this;
  node(id: string): Point;
  edge(from: string, to: string): { points: Point[] };
}

export function layout(graph: Graph): void;
