// Keeping a folder of Pyodide's in the browser's IndexedDB.

const SAVE_MILLISECONDS = 1000; // A search saves its games without any request.

/** Load the folder, and resolve to a function that resolves once all changes are stored. */
export async function keepInTheBrowser(FS, folder, notice) {
  const copy = (fromStorage) =>
    new Promise((resolve, reject) =>
      FS.syncfs(fromStorage, (error) => (error ? reject(error) : resolve())),
    );
  FS.mkdirTree(folder);
  FS.mount(FS.filesystems.IDBFS, {}, folder);
  await copy(true);

  let isChanged = false;
  let saving = Promise.resolve();
  const { write } = FS;
  FS.write = (stream, ...more) => {
    if (!stream.path?.startsWith(folder)) return write(stream, ...more);
    const before = stream.node.mtime;
    const written = write(stream, ...more);
    // A file is copied only if its date has changed, and some browsers' clocks tick slowly.
    stream.node.mtime = Math.max(stream.node.mtime, before + 1);
    isChanged = true;
    return written;
  };

  async function saveChanges() {
    if (!isChanged) return;
    isChanged = false;
    try {
      await copy(false);
    } catch (error) {
      isChanged = true;
      if (error instanceof FS.ErrnoError) return saveChanges(); // A file has gone meanwhile.
      notice("The browser refuses to store your games. Download those that you want to keep.");
    }
  }

  const save = () => (saving = saving.then(saveChanges));
  setInterval(save, SAVE_MILLISECONDS);
  return save;
}
