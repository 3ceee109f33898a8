/** Connect data as every format meets it: the declared schema, and values fitted to a schema. */
@NullMarked
package io.tenon.connect.converters.data;

import org.jspecify.annotations.NullMarked;
