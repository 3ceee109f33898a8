package io.tenon.connect.transforms.lookup.table;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.transforms.kafka.LastReadRecord;
import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a store has read its topic. It is written as JSON with each batch, so the names of these
 * components are part of the stored format.
 *
 * @param offsets the next offset to read, by partition number
 * @param lastRead the last record that was read, by partition number
 * @param completeAt a time, in epoch milliseconds, before which no tombstone can have been missed
 * @param latestTime the highest timestamp among the table's records
 * @param indexed whether any row is found through the index
 */
public record Checkpoint(
    int format,
    String topicId,
    Map<Integer, Long> offsets,
    @Nullable Map<Integer, LastReadRecord> lastRead,
    long completeAt,
    long latestTime,
    long rows,
    boolean indexed) {
  /**
   * The format version of the whole store: its keys, its rows and this checkpoint. Version 2 adds
   * {@code lastRead} and the origins of tombstones, so a store of version 1 is read as a store of
   * version 2 that has neither. It is rebuilt only if its keys hold arrays or rows, which version 2
   * encodes differently.
   */
  public static final int FORMAT = 2;

  private static final ByteBuffer KEY = ByteBuffer.wrap(new byte[] {KeyValueStore.CHECKPOINT});
  private static final ByteBuffer SAMPLES_KEY =
      ByteBuffer.wrap(new byte[] {KeyValueStore.CHECKPOINT, 's'});
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * Returns null if the store is empty. Throws {@link KeyValueStore.InvalidStoreException} if the
   * checkpoint is corrupt or has an unknown version.
   */
  public static @Nullable Checkpoint read(KeyValueStore store) {
    byte[] stored = store.get(KEY.array());
    try {
      int format = stored == null ? FORMAT : JSON.readTree(stored).path("format").asInt();
      if (format < 1 || format > FORMAT) {
        throw new KeyValueStore.InvalidStoreException(
            "its format has the version "
                + format
                + ", and this release reads those up to "
                + FORMAT);
      }
      return stored == null ? null : JSON.readValue(stored, Checkpoint.class);
    } catch (IOException e) {
      throw new KeyValueStore.InvalidStoreException("its checkpoint cannot be read");
    }
  }

  static List<ObservedColumns.SampleRecord> readSamples(KeyValueStore store) {
    byte[] stored = store.get(SAMPLES_KEY.array());
    try {
      return stored == null
          ? List.of()
          : List.of(JSON.readValue(stored, ObservedColumns.SampleRecord[].class));
    } catch (IOException e) {
      throw new KeyValueStore.InvalidStoreException("its samples cannot be read");
    }
  }

  static void addSamples(
      List<ObservedColumns.SampleRecord> samples, Map<ByteBuffer, byte @Nullable []> changes) {
    changes.put(SAMPLES_KEY, json(samples));
  }

  public void addTo(Map<ByteBuffer, byte @Nullable []> changes) {
    changes.put(KEY, json(this));
  }

  private static byte[] json(Object value) {
    try {
      return JSON.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
