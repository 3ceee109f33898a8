/** The options of the topic lookup. */
@NullMarked
package io.tenon.connect.transforms.lookup.config;

import org.jspecify.annotations.NullMarked;
