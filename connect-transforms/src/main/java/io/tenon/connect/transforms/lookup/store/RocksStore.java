package io.tenon.connect.transforms.lookup.store;

import io.tenon.connect.core.directory.StoreDirectory;
import io.tenon.connect.core.failure.OutageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A store on disk. Its write-ahead log is not synced, so a crash may lose the last batches. Each
 * batch includes its checkpoint, so the lost records are read from the topic again.
 */
public final class RocksStore implements KeyValueStore {

  private static final long CACHE_BYTES = 64L << 20;
  private static final long WRITE_BUFFER_BYTES = 32L << 20;
  private static final int FILTER_BITS_PER_KEY = 10;

  static {
    RocksDB.loadLibrary();
  }

  private final StoreDirectory directory;
  private final LRUCache cache = new LRUCache(CACHE_BYTES);
  private final BloomFilter filter = new BloomFilter(FILTER_BITS_PER_KEY);
  private final WriteOptions writing = new WriteOptions();
  private final Options options = new Options();
  private @Nullable RocksDB database;
  private volatile boolean ready;

  /** Does not open the database. Closing the store releases the directory. */
  public RocksStore(StoreDirectory directory) {
    this.directory = directory;
    options
        .setCreateIfMissing(true)
        .setWriteBufferSize(WRITE_BUFFER_BYTES)
        .setMemtablePrefixBloomSizeRatio(0.05)
        .setMemtableWholeKeyFiltering(true)
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
        .setKeepLogFileNum(2)
        .setTableFormatConfig(
            new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
  }

  @Override
  public boolean isReady() {
    return ready;
  }

  /** Verifies every checksum, in order to find corruption before a lookup does. */
  @Override
  public void open() {
    closeDatabase();
    try {
      database = RocksDB.open(options, directory.path().toString());
      database.verifyChecksum();
      ready = true;
    } catch (RocksDBException e) {
      // A missing file needs a rebuild too. If the disk is at fault, clear() then fails.
      throw new InvalidStoreException(
          "RocksDB cannot open " + directory.path() + ": " + e.getMessage());
    }
  }

  /**
   * Reads one key at a time. {@code multiGetAsList} is a fifth faster, but reports a failed read as
   * a missing row.
   */
  @Override
  public byte @Nullable [] get(byte[] key) {
    try {
      return database().get(key);
    } catch (RocksDBException e) {
      throw classify(e);
    }
  }

  @Override
  public void scan(byte[] from, BiPredicate<byte[], byte[]> visitor) {
    try (RocksIterator entries = database().newIterator()) {
      entries.seek(from);
      while (entries.isValid() && visitor.test(entries.key(), entries.value())) {
        entries.next();
      }
      entries.status();
    } catch (RocksDBException e) {
      throw classify(e);
    }
  }

  @Override
  public void write(Map<ByteBuffer, byte @Nullable []> changes) {
    try (WriteBatch batch = new WriteBatch()) {
      for (Map.Entry<ByteBuffer, byte @Nullable []> change : changes.entrySet()) {
        if (change.getValue() == null) {
          batch.delete(change.getKey().array());
        } else {
          batch.put(change.getKey().array(), change.getValue());
        }
      }
      database().write(writing, batch);
    } catch (RocksDBException e) {
      throw classify(e);
    }
  }

  @Override
  public long bytes() {
    try {
      return database().getLongProperty("rocksdb.total-sst-files-size")
          + database().getLongProperty("rocksdb.cur-size-all-mem-tables");
    } catch (RocksDBException e) {
      throw classify(e);
    }
  }

  @Override
  public void clear() {
    closeDatabase();
    try {
      directory.deleteContents();
      database = RocksDB.open(options, directory.path().toString());
      ready = true;
    } catch (IOException | RocksDBException e) {
      throw new OutageException(
          "cannot make a store in " + directory.path() + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    try (directory;
        cache;
        filter;
        writing;
        options) {
      closeDatabase();
    }
  }

  private RocksDB database() {
    if (database == null) {
      throw new OutageException("the store in " + directory.path() + " is not open", null);
    }
    return database;
  }

  private void closeDatabase() {
    ready = false;
    if (database != null) {
      database.close();
      database = null;
    }
  }

  /** Any failure but corruption, such as a full disk, may be temporary and so is an outage. */
  private ConnectException classify(RocksDBException failure) {
    ready = false;
    String problem = "RocksDB in " + directory.path() + ": " + failure.getMessage();
    return failure.getStatus() != null && failure.getStatus().getCode() == Status.Code.Corruption
        ? new InvalidStoreException(problem)
        : new OutageException(problem, failure);
  }
}
