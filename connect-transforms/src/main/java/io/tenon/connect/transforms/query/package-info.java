/** The source that reads topics, takes their records through stages, and writes a topic. */
@NullMarked
package io.tenon.connect.transforms.query;

import org.jspecify.annotations.NullMarked;
