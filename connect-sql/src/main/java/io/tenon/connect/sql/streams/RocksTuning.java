package io.tenon.connect.sql.streams;

import static java.util.Objects.requireNonNull;

import io.tenon.shaded.kafka.streams.state.RocksDBConfigSetter;
import java.util.Map;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Options;

/**
 * Puts a store into its worker's {@link StateMemory}. It is public because Streams creates it by
 * name.
 */
public final class RocksTuning implements RocksDBConfigSetter {
  /** The setting of the Streams application whose value is the {@link StateMemory}. */
  static final String MEMORY = "tenon.state.memory";

  /** This gives a write buffer about ten bits of filter for each of its entries. */
  private static final double MEMTABLE_FILTER_SHARE = 0.03;

  public RocksTuning() {}

  @Override
  public void setConfig(String store, Options options, Map<String, Object> settings) {
    StateMemory memory = (StateMemory) requireNonNull(settings.get(MEMORY));
    BlockBasedTableConfig tables = (BlockBasedTableConfig) options.tableFormatConfig();
    tables.setBlockCache(memory.blockCache);
    tables.setCacheIndexAndFilterBlocks(true);
    tables.setCacheIndexAndFilterBlocksWithHighPriority(true);
    options.setTableFormatConfig(tables);
    options.setWriteBufferManager(memory.writeBuffers);
    // Each new key is looked for first. Streams leaves out the filters that answer such a search.
    options.setOptimizeFiltersForHits(false);
    options.setMemtableWholeKeyFiltering(true);
    options.setMemtablePrefixBloomSizeRatio(MEMTABLE_FILTER_SHARE);
  }

  /** The memory belongs to the worker, and outlives the store. */
  @Override
  public void close(String store, Options options) {}
}
