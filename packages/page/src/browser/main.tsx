import { render } from "preact";

render(<h1>Veto</h1>, document.body);
