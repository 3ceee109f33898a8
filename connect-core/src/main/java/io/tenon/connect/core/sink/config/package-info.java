/** The options that every sink has. */
@NullMarked
package io.tenon.connect.core.sink.config;

import org.jspecify.annotations.NullMarked;
