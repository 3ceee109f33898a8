/** The main job, end to end, on servers of its own. */
@NullMarked
package io.tenon.connect.demo;

import org.jspecify.annotations.NullMarked;
