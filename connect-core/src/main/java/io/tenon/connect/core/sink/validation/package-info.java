/** Checks a submitted sink against its tables and its declared schema. */
@NullMarked
package io.tenon.connect.core.sink.validation;

import org.jspecify.annotations.NullMarked;
