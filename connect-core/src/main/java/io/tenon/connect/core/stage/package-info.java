/** Transforms that a connector runs itself, a batch at a time. */
@NullMarked
package io.tenon.connect.core.stage;

import org.jspecify.annotations.NullMarked;
