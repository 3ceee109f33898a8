/**
 * The write pipeline. The task's thread packs records into a buffer and answers Connect; a writer
 * thread turns them into changes, merges those by key, and writes them to a {@code TableStore}.
 */
@NullMarked
package io.tenon.connect.core.sink;

import org.jspecify.annotations.NullMarked;
