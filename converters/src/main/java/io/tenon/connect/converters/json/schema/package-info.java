/** Derives Connect schemas from the JSON Schemas in a registry. It validates no message. */
@NullMarked
package io.tenon.connect.converters.json.schema;

import org.jspecify.annotations.NullMarked;
