package io.tenon.connect.localstack.process;

import java.util.concurrent.Callable;

/**
 * Rethrows checked exceptions as unchecked ones, since no user of the stack can recover from them.
 */
public final class Unchecked {
  /** Work that has no result. */
  public interface Action {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    } catch (Exception e) {
      throw new IllegalStateException(e.toString(), e);
    }
  }

  public static void run(Action work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }
}
