import { z } from "zod";

// zod would compile its parsers with eval, which the page's policy forbids. This must run before a schema is made.
z.config({ jitless: true });
