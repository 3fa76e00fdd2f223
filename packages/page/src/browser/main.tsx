import "./data/without-eval.ts";
import { render } from "preact";
import { App } from "./app.tsx";
import { spellOutHiddenCharacters } from "./data/spell-out.ts";

spellOutHiddenCharacters();
render(<App />, document.body);
