/** The directories of local stores. */
@NullMarked
package io.tenon.connect.core.directory;

import org.jspecify.annotations.NullMarked;
