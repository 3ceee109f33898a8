package io.tenon.connect.jdbc.source.deletes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.jdbc.source.read.SourceConnection;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which chunk of a {@link KeyTable} holds each key, so that only the chunks that have lost
 * keys are rewritten after a scan. Small chunks are merged, so the table's size stays proportional
 * to the number of keys.
 */
final class KeyChunks {
  private static final int KEYS_IN_A_CHUNK = 1000;
  private static final int CHARS_IN_A_CHUNK = 1 << 18;
  private static final int CHUNKS_IN_A_TRANSACTION = 32;

  private final KeyTable table;
  private final SourceConnection database;

  /** The live keys of each chunk, by the chunk's id. */
  private final Map<String, List<String>> chunks = new HashMap<>();

  /** The ids of the chunks whose stored row still holds keys that are no longer live. */
  private final Set<String> stale = new HashSet<>();

  private final List<String> unsaved = new ArrayList<>();
  private String keyColumns;
  private boolean compacted = true;

  KeyChunks(KeyTable table, SourceConnection database, String keyNames) {
    this.table = table;
    this.database = database;
    keyColumns = URLEncoder.encode(keyNames, UTF_8);
  }

  void add(String key) {
    unsaved.add(key);
  }

  void save() {
    if (!unsaved.isEmpty()) {
      List<List<String>> parts = split(unsaved);
      for (int i = 0; i < parts.size(); i += CHUNKS_IN_A_TRANSACTION) {
        write(List.of(), parts.subList(i, Math.min(parts.size(), i + CHUNKS_IN_A_TRANSACTION)));
      }
      unsaved.clear();
    }
  }

  /**
   * Loads the chunks that another task wrote. If a chunk that this task knows has left the table,
   * its keys are stored again.
   *
   * @param learn maps a stored key to the key that the chunk keeps, or to null to drop it
   */
  void load(Function<String, @Nullable String> learn) {
    Set<String> ids = Set.copyOf(database.call(table::chunkIds));
    for (String id : List.copyOf(chunks.keySet())) {
      if (!ids.contains(id)) {
        unsaved.addAll(chunks.getOrDefault(id, List.of()));
        chunks.remove(id);
        stale.remove(id);
      }
    }
    for (String id : ids) {
      if (!chunks.containsKey(id)) {
        database
            .call(connection -> table.read(connection, id))
            .ifPresent(chunk -> addLoadedChunk(chunk, learn));
      }
    }
    save();
  }

  /** Drops all other keys from memory. They stay in the table until {@link #compact} runs. */
  void retain(Set<String> wanted) {
    chunks.forEach(
        (id, keys) -> {
          if (keys.removeIf(key -> !wanted.contains(key))) {
            stale.add(id);
          }
        });
    compacted = false;
  }

  void compact() {
    if (compacted) {
      return;
    }
    List<String> ids =
        chunks.entrySet().stream()
            .filter(chunk -> stale.contains(chunk.getKey()) || isSmall(chunk.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    for (int i = 0; i < ids.size(); i += CHUNKS_IN_A_TRANSACTION) {
      List<String> group = ids.subList(i, Math.min(ids.size(), i + CHUNKS_IN_A_TRANSACTION));
      if (group.size() > 1 || stale.contains(group.get(0))) {
        write(
            group,
            split(
                group.stream()
                    .flatMap(id -> chunks.getOrDefault(id, List.of()).stream())
                    .toList()));
      }
    }
    compacted = true;
  }

  void forget(String keyNames) {
    chunks.clear();
    stale.clear();
    unsaved.clear();
    keyColumns = URLEncoder.encode(keyNames, UTF_8);
  }

  /**
   * A chunk with other key columns was written under an earlier configuration, so its keys are
   * dropped.
   */
  private void addLoadedChunk(KeyTable.Chunk chunk, Function<String, @Nullable String> learn) {
    List<String> kept = new ArrayList<>();
    if (chunk.keyColumns().equals(keyColumns)) {
      for (String stored : chunk.keys()) {
        String key = learn.apply(stored);
        if (key != null) {
          kept.add(key);
        }
      }
    }
    chunks.put(chunk.id(), kept);
    if (kept.size() < chunk.keys().size()) {
      stale.add(chunk.id());
    }
  }

  private void write(List<String> replaced, List<List<String>> keys) {
    database
        .call(connection -> table.replace(connection, replaced, keyColumns, keys))
        .forEach(chunk -> chunks.put(chunk.id(), chunk.keys()));
    replaced.forEach(chunks::remove);
    replaced.forEach(stale::remove);
  }

  private static boolean isSmall(List<String> keys) {
    return keys.size() < KEYS_IN_A_CHUNK / 2
        && keys.stream().mapToInt(String::length).sum() < CHARS_IN_A_CHUNK / 2;
  }

  private static List<List<String>> split(List<String> keys) {
    List<List<String>> parts = new ArrayList<>();
    List<String> part = new ArrayList<>();
    int chars = 0;
    for (String key : keys) {
      if (parts.isEmpty() || part.size() == KEYS_IN_A_CHUNK || chars >= CHARS_IN_A_CHUNK) {
        part = new ArrayList<>();
        parts.add(part);
        chars = 0;
      }
      part.add(key);
      chars += key.length();
    }
    return parts;
  }
}
