package io.tenon.connect.sql.streams;

import io.tenon.connect.sql.physical.Fragment;
import io.tenon.shaded.kafka.streams.processor.StateStore;
import io.tenon.shaded.kafka.streams.processor.StateStoreContext;
import io.tenon.shaded.kafka.streams.state.StoreBuilder;
import io.tenon.shaded.kafka.streams.state.internals.CacheFlushListener;
import io.tenon.shaded.kafka.streams.state.internals.CachedStateStore;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Calls a processor just before each commit, inside the transaction. Streams has no public callback
 * for that, but it flushes the cache of each store then, so this is a store that holds nothing.
 */
final class CommitHook implements StateStore, CachedStateStore<Object, Object> {
  private final String name;
  private @Nullable Runnable beforeCommit;
  private boolean isOpen;

  private CommitHook(String name) {
    this.name = name;
  }

  static String nameOf(Fragment fragment) {
    return fragment.name() + ".commit";
  }

  /** Sets the action, or removes it if it is null. */
  void beforeCommit(@Nullable Runnable action) {
    beforeCommit = action;
  }

  @Override
  public void flushCache() {
    if (beforeCommit != null) {
      beforeCommit.run();
    }
  }

  /** Streams calls this for a task that it has closed, and whose runner is gone already. */
  @Override
  public void clearCache() {}

  @Override
  public boolean setFlushListener(
      CacheFlushListener<Object, Object> listener, boolean sendOldValues) {
    return false;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    context.register(root, (key, value) -> {});
    isOpen = true;
  }

  @Override
  public void close() {
    isOpen = false;
  }

  @Override
  public boolean persistent() {
    return false;
  }

  @Override
  public boolean isOpen() {
    return isOpen;
  }

  /** Makes one hook for each task. */
  record HookBuilder(String name) implements StoreBuilder<CommitHook> {
    @Override
    public CommitHook build() {
      return new CommitHook(name);
    }

    @Override
    public boolean loggingEnabled() {
      return false;
    }

    @Override
    public Map<String, String> logConfig() {
      return Map.of();
    }

    @Override
    public StoreBuilder<CommitHook> withCachingEnabled() {
      return this;
    }

    @Override
    public StoreBuilder<CommitHook> withCachingDisabled() {
      return this;
    }

    @Override
    public StoreBuilder<CommitHook> withLoggingEnabled(Map<String, String> config) {
      throw new UnsupportedOperationException("a commit hook has nothing to log");
    }

    @Override
    public StoreBuilder<CommitHook> withLoggingDisabled() {
      return this;
    }
  }
}
