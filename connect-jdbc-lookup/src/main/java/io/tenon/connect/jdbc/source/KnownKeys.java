package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.failure.MisconfigurationException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a table that its topic may hold. Each is marked when it is sent, and when a pass over
 * the table finds it. One that has no mark at the end of a pass has been deleted.
 */
final class KnownKeys {
  private final Map<Object, Boolean> marks = new HashMap<>();
  private final AtomicLong ofTask;
  private final long most;

  /** {@code ofTask} counts the keys of all the task's tables. */
  KnownKeys(AtomicLong ofTask, long most) {
    this.ofTask = ofTask;
    this.most = most;
  }

  /** Takes the first {@code width} values as the key. */
  void mark(@Nullable Object[] values, int width) {
    if (marks.put(identity(values, width), true) == null && ofTask.incrementAndGet() > most) {
      throw new MisconfigurationException(
          "the task's tables have more than "
              + RecordOptions.MOST_KEYS
              + "="
              + most
              + " keys; raise it, with 100 bytes of heap for each, or use "
              + RecordOptions.DELETED);
    }
  }

  /** Ends a pass, and forgets the keys that it gives. */
  void sweep(Consumer<@Nullable Object[]> gone) {
    marks
        .entrySet()
        .removeIf(
            entry -> {
              if (entry.getValue()) {
                return false;
              }
              ofTask.decrementAndGet();
              gone.accept(parts(entry.getKey()));
              return true;
            });
  }

  /** For a pass that starts from the beginning. */
  void unmark() {
    marks.replaceAll((key, mark) -> false);
  }

  void clear() {
    ofTask.addAndGet(-marks.size());
    marks.clear();
  }

  /** It must lead back to the key, so a decimal keeps its scale. */
  private static Object identity(@Nullable Object[] values, int width) {
    @Nullable Object[] parts = Arrays.copyOf(values, width);
    Arrays.setAll(parts, i -> parts[i] instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : parts[i]);
    Object only = width == 1 ? parts[0] : null;
    return only == null || only instanceof List ? Arrays.asList(parts) : only;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
  private static @Nullable Object[] parts(Object identity) {
    return (identity instanceof List<?> list ? list.stream() : Stream.of(identity))
        .map(part -> part instanceof ByteBuffer bytes ? bytes.array() : part)
        .toArray();
  }
}
