import { mount } from "../components/mount.tsx";
import { App } from "./app.tsx";
import { canClose, closeOnEscape, receiveToken, tellReady } from "./frame.ts";

if (canClose) closeOnEscape();
receiveToken();
mount(<App />);
if (canClose) tellReady();
