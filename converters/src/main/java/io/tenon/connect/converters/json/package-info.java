/** JSON text to and from Connect data, on Jackson's streaming parser and generator. */
@NullMarked
package io.tenon.connect.converters.json;

import org.jspecify.annotations.NullMarked;
