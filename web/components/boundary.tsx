import { Component, type ReactNode } from "react";

/** Shows `fallback` if its children cannot be drawn, so that one bad message does not blank the page. */
export class Boundary extends Component<{ fallback: ReactNode; children: ReactNode }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  override render() {
    return this.state.hasFailed ? this.props.fallback : this.props.children;
  }
}
