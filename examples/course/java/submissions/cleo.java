/* Keeps to the left, and fails once the first column is full. */
public class Player {
    public int getMove(int[][] board) {
        int row = 5;
        while (board[row][0] != 0) {
            row--;
        }
        return 0;
    }
}
