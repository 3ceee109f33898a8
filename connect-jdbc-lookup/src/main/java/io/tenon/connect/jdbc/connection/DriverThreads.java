package io.tenon.connect.jdbc.connection;

/** Creates the threads that call a driver. */
final class DriverThreads {
  private DriverThreads() {}

  /**
   * Sets the context class loader, because in a transform the calling thread's loader may belong to
   * another plugin.
   */
  static Thread create(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.setContextClassLoader(DriverThreads.class.getClassLoader());
    return thread;
  }
}
