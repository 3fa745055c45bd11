import { render } from "preact";

render(<h1>Cotejo</h1>, document.body);
