/**
 * The bytes of a script's values in stores and in shuffle topics. They are a stored format, which
 * {@code docs/architecture.md} describes.
 */
@NullMarked
package io.tenon.connect.sql.codec;

import org.jspecify.annotations.NullMarked;
