/** What a Connect record holds: fields by path, change events, and its place in its topic. */
@NullMarked
package io.tenon.connect.core.record;

import org.jspecify.annotations.NullMarked;
