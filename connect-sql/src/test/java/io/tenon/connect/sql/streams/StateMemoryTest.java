package io.tenon.connect.sql.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

class StateMemoryTest {
  private static final long BUDGET = 32 << 20;

  @TempDir Path folder;

  @Test
  void storesOfTwoTasksStayWithinOneBudget() throws RocksDBException {
    try (var first = StateMemory.lease(BUDGET);
        var second = StateMemory.lease(BUDGET);
        Options firstOptions = options(first.get());
        Options secondOptions = options(second.get());
        RocksDB one = RocksDB.open(firstOptions, folder.resolve("one").toString());
        RocksDB two = RocksDB.open(secondOptions, folder.resolve("two").toString())) {
      assertThat(second.get()).isSameAs(first.get());
      byte[] value = new byte[1024];
      long mostInUse = 0;

      for (int i = 0; i < 2 * BUDGET / value.length; i++) {
        one.put(key(i), value);
        two.put(key(i), value);
        assertThat(one.get(key(i / 2))).hasSameSizeAs(value);
        mostInUse = Math.max(mostInUse, first.get().blockCache.getUsage());
      }

      // RocksDB's half is a target, which its write buffers exceed until they have been flushed.
      assertThat(mostInUse).isBetween(BUDGET / 4, BUDGET);
    }
  }

  private static Options options(StateMemory memory) {
    Options options =
        new Options().setCreateIfMissing(true).setTableFormatConfig(new BlockBasedTableConfig());
    new RocksTuning().setConfig("store", options, Map.of(RocksTuning.MEMORY, memory));
    return options;
  }

  private static byte[] key(int i) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(i).array();
  }
}
